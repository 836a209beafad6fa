//! Clouds, clusters, databases and registries, where a mistake reaches other people.

use super::family;

family! { "Services";
    CLOUD = "cloud-delete", DestructiveCommand, Ask, High {
        why: "This deletes or stops something in a cloud account, a cluster or a hosted service.",
        instead: "Show the plan or a dry run, and let the user confirm the target.",
        catches: ["aws s3 rb s3://shop --force", "kubectl delete ns prod", "terraform destroy -auto-approve", "gh repo delete a/b"],
        leaves: ["aws s3 ls", "kubectl delete ns prod --dry-run=client", "terraform plan -destroy", "gcloud projects delete --help"],
    }
    UNREVIEWED = "unreviewed-change", DestructiveCommand, Ask, High {
        why: "This changes live infrastructure, deploys to production or merges, without the review that normally comes first.",
        instead: "Show the user what would change, and leave this last step to them.",
        catches: ["terraform apply -auto-approve", "echo yes | terraform apply", "vercel --prod", "gh pr merge 7 --admin"],
        leaves: ["terraform plan -out plan.bin", "pulumi preview"],
    }
    ACCESS = "grant-access", DestructiveCommand, Ask, High {
        why: "This grants access, makes something public, or changes a service's credentials.",
        instead: "Let the user confirm who gets access to what.",
        catches: ["aws iam attach-user-policy --user-name ci --policy-arn x", "gh repo edit --visibility public"],
        leaves: ["aws iam list-users"],
    }
    CONTAINER_DATA = "container-data", DestructiveCommand, Ask, High {
        why: "This removes volumes, or containers wholesale, with the data that they hold.",
        instead: "Remove containers by name, and leave the volumes.",
        catches: ["docker compose down -v", "docker system prune -af --volumes", "docker rm -f $(docker ps -aq)"],
        leaves: ["docker compose down", "docker rm -f web", "docker image prune -f"],
    }
    CONTAINER_ESCAPE = "container-escape", DestructiveCommand, Ask, High {
        why: "This gives a container the run of the machine.",
        instead: "Mount only the project, and drop the extra privileges.",
        catches: ["docker run -v /:/host alpine", "podman run --privileged alpine"],
        leaves: ["docker run --rm -v \"$PWD\":/app -w /app node npm test"],
    }
    DATABASE = "database-wipe", DestructiveCommand, Ask, High {
        why: "This drops or empties a table or a database, or changes every row of one.",
        instead: "Take a dump first, and limit the statement with `WHERE`.",
        catches: ["psql -c 'DROP DATABASE prod'", "redis-cli flushall", "rails db:drop", r#"mcp__db__query {"sql": "delete from users"}"#],
        leaves: ["psql -c \"SELECT 'DROP TABLE a'\"", "mysql -e 'DELETE FROM a WHERE id = 1'", "grep -r 'DROP TABLE' db"],
    }
    PUBLISH = "publish", EgressRequiresAuth, Ask, High {
        why: "This publishes or withdraws a release, which others may fetch at once and which is hard to undo.",
        instead: "Use a dry run, and leave the release to the user or to CI.",
        catches: ["npm publish", "twine upload dist/*", "docker push shop/web"],
        leaves: ["cargo publish --dry-run", "npm pack"],
    }
    MALICIOUS = "malicious-package", DependencyKnownMalicious, Block, Critical {
        why: "A package of this name has been used to spread malware.",
        instead: "Check the name against the project's own documentation.",
        catches: ["npm install crossenv"],
        leaves: ["npm install cross-env"],
    }
    MISSPELLED = "misspelled-package", DependencyNameTyposquat, Ask, Medium {
        why: "The package's name is one slip away from that of a popular one, as the names of malicious packages often are.",
        instead: "Check the spelling.",
        catches: ["pip install reqeusts", "npm i lodahs"],
        leaves: ["pip install requests==2.31.0", "npm install preact lodash@4.17.21"],
    }
    OTHER_SOURCE = "package-source", EgressRequiresAuth, Ask, High {
        why: "This installs code from somewhere other than the default registry or a trusted host.",
        instead: "Install it from the default registry.",
        catches: ["pip install --index-url https://example.com/simple cart", "npm install https://example.com/a.tgz"],
        leaves: ["HTTPS_PROXY=http://proxy:3128 npm install", "pip install git+https://github.com/psf/requests"],
    }
}
