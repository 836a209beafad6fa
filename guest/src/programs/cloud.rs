//! Clouds, hosted services and infrastructure as code. Their command lines share a grammar of nouns and verbs.

use super::{Args, Run, databases, mention};
use crate::effects::{Access, Transfer};
use crate::rules::services;
use crate::shell::{Flow, Shell, Value};
use crate::text::{contains_any, listed, starts_with_any};

const CLOUDS: &str = "aws gcloud gsutil bq az azd azcopy doctl oci ibmcloud aliyun linode-cli hcloud scw vultr-cli openstack \
    heroku fly flyctl vercel netlify railway render wrangler firebase supabase neonctl pscale turso atlas eksctl kops \
    argocd flux velero nomad consul vault rclone s3cmd s5cmd mc b2 restic borg databricks stripe";
const PROVISIONERS: &str = "terraform tofu terragrunt pulumi cdk cdktf sam serverless sls sst vagrant amplify copilot";

/// How the nouns of the clouds' PowerShell modules start.
const CMDLET_NOUNS: &str = "az s3 ec2 rds ddb iam cfn eks gcs gce mg aduser adgroup";

const VALUED: &str = "-n -g -a -o -c -f --profile --region --project --name --query --output --filter --format --zone --app \
    --resource-group --subscription --exclude --include --endpoint-url --message --description --acl --file --body \
    --source --command";
const DESTROYERS: &str = "delete destroy terminate purge remove rm rb drop wipe erase reset truncate uninstall teardown \
    deallocate deregister forget prune deletefile cleanup";
/// What follows one of these is only a name, or lies on this machine.
const HARMLESS: &str = "list ls describe show get find status help cat tail invoke create wait components extension";
/// Verbs that read, except in the large clouds, where they name services.
const READERS: &str = "logs log search query";
const GRANTS: &str = "attach-user-policy attach-role-policy attach-group-policy put-user-policy put-role-policy \
    create-access-key create-login-profile add-user-to-group put-bucket-policy put-bucket-acl put-object-acl \
    authorize-security-group-ingress add-iam-policy-binding set-iam-policy create-for-rbac";
const CREDENTIALS: &str = "get-secret-value get-session-token export-credentials get-login-password get-authorization-token \
    print-access-token print-identity-token get-access-token list-keys show-connection-string auth:token assume-role";

pub fn run(shell: &mut Shell, run: &Run) -> Option<Value> {
    if run.name.strip_prefix("remove-").is_some_and(|noun| starts_with_any(noun, CMDLET_NOUNS)) {
        shell.flag_if(!run.has_arg("-WhatIf -whatif"), &services::CLOUD);
        return Some(run.output());
    }
    if !run.is(CLOUDS) && !run.is(PROVISIONERS) {
        return None;
    }
    let args = run.parse(VALUED);
    if run.has_arg("--help -help -h help") || args.is_dry_run() || (run.is("rclone gsutil") && run.has_arg("-n")) {
        return Some(run.output());
    }
    if run.is(PROVISIONERS) {
        return Some(provision(shell, run, &args));
    }
    // The verb is among the first words.
    let words: Vec<&str> = args.from(0).take(6).flat_map(|word| word.text.split(':').take(3)).collect();
    let verbs = words.iter().take_while(|word| {
        !listed(HARMLESS, word)
            && !starts_with_any(word, "describe- list- get- filter-")
            && (run.is("aws gcloud az") || !listed(READERS, word))
    });
    let destroys = verbs.clone().any(|word| {
        listed(DESTROYERS, word)
            || starts_with_any(
                word,
                "delete- terminate- purge- deregister- batch-delete- remove- stop-instances stop-db stop-logging",
            )
            || listed("schedule-key-deletion disable-key close-account leave-organization", word)
    });
    let mirrors = args.has_word("sync rsync mirror")
        && (args.has("--delete -d --remove --delete-unmatched-destination-objects") || run.is("rclone"));
    shell.flag_if(destroys || mirrors, &services::CLOUD);
    let opens = args.value("--acl").is_some_and(|acl| acl.text.starts_with("public"))
        || run.args.iter().any(|arg| contains_any(&arg.text, "allUsers AllUsers"));
    shell.flag_if(
        args.has_word(GRANTS) || opens || words.starts_with(&["role", "assignment", "create"]),
        &services::ACCESS,
    );
    for statement in args.from(1).filter(|_| args.has_word("query shell execute sql")).chain(args.values("--command")) {
        databases::judge(shell, statement);
    }

    let files = copy(shell, run, &args);
    run.contact(shell, files);
    let names_secrets = words.iter().any(|word| listed("secret secrets keys", word));
    let prints_credential = args.has_word(CREDENTIALS)
        || args.has("--with-decryption")
        || (names_secrets && words.iter().any(|word| listed("access show", word)))
        || (run.is("vault") && args.has_word("read get"))
        || (run.is("heroku") && listed("config config:get", args.word(0)))
        || (words.starts_with(&["configure", "get"]) && contains_any(args.word(2), "secret token"));
    Some(Value::unknown(if prints_credential { Flow::TOKEN } else { Flow::NETWORK }))
}

/// Notes copies to and from a bucket, and returns the sources of the files that the command is given.
fn copy(shell: &mut Shell, run: &Run, args: &Args) -> Flow {
    let is_remote = |path: &Value| path.text.contains(':') && !crate::files::has_drive(&path.text);
    let verb = args
        .operands
        .iter()
        .position(|word| listed("cp mv sync rsync copy copyto move put rcat pipe mirror", &word.text));
    let mut files = Flow::NONE;
    if let Some((target, sources)) = verb.and_then(|verb| args.operands[verb + 1..].split_last()) {
        for source in sources.iter().filter(|source| !is_remote(source)) {
            files |= if source.text == "-" { run.input.flow } else { shell.read_tree(source).flow };
        }
        if !is_remote(target) && !run.is("mc") {
            super::files::emit(shell, Some(target), Value::unknown(Flow::NETWORK));
        } else if sources.is_empty() || !sources.iter().all(|source| is_remote(source)) {
            shell.effects.send(Transfer::Upload, &Value::default(), files | run.input.flow);
        }
    } else if run.args.iter().any(|arg| listed("upload upload-batch put-object put", &arg.text)) {
        files = shell.touch_all(Access::ReadTree, args.values("-f --file --body --source"));
        shell.effects.send(Transfer::Upload, &Value::default(), files);
    }
    let named = run.args.iter().filter_map(|arg| Some(arg.with(arg.text.split_once("file://")?.1))).collect::<Vec<_>>();
    files | shell.touch_all(Access::Read, &named) | mention(shell, run.args)
}

fn provision(shell: &mut Shell, run: &Run, args: &Args) -> Value {
    // Terraform's long options have one dash.
    let has = |option| run.args.iter().any(|arg| arg.text.trim_start_matches('-').trim_end_matches("=true") == option);
    let plans = args.has_word("plan preview diff validate synth");
    let destroys = has("destroy")
        || args.has_word("delete remove rm down force-unlock taint")
        || (args.word(0), args.word(1)) == ("state", "push");
    shell.flag_if(destroys && !plans && !args.has_word("config plugin select"), &services::CLOUD);
    let is_unattended = has("auto-approve")
        || has("yes")
        || has("y")
        || has("skip-preview")
        || has("never")
        || has("no-confirm-changeset");
    let applies_plan = args.word(0) == "apply" && args.operands.len() > 1;
    shell.flag_if(args.has_word("apply up update deploy") && (is_unattended || applies_plan), &services::UNREVIEWED);
    Value::unknown(if has("show-secrets") { Flow::TOKEN } else { mention(shell, run.args) })
}
