//! Administering the machine, and its stores of passwords.

use super::{Args, Run, mention};
use crate::files::{Zone, fold};
use crate::rules::{guard, system};
use crate::shell::{Flow, Shell, Value};
use crate::text::{listed, starts_with_any};

/// Programs, and the arguments with which they do the thing. With none listed, they always do.
type Table = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
const ERASERS: Table = &[
    ("blkdiscard lvremove vgremove pvremove pvcreate lvreduce vgreduce diskpart format-volume clear-disk initialize-disk \
      remove-partition nwipe", ""),
    ("format", "c: d: e: f: g: /q /y"),
    ("gpt gpart", "destroy remove delete"),
    ("wipefs", "-a --all -o --offset"),
    ("cryptsetup", "luksformat erase lukserase lukskillslot luksremovekey reencrypt"),
    ("parted", "mklabel mktable rm mkpart resizepart"),
    ("sgdisk", "-z --zap --zap-all -o --clear -d --delete"),
    ("zfs zpool", "destroy labelclear rollback"),
    ("dmsetup", "remove remove_all wipe_table"),
    ("mtd flash_erase flashrom", "erase -e -w --erase --write"),
    ("mdadm", "--zero-superblock --create"),
    ("hdparm", "--security-erase --security-erase-enhanced --trim-sector-ranges"),
    ("nvme", "format sanitize"),
    ("badblocks", "-w"),
    ("diskutil", "erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletecontainer deletevolume"),
    ("vssadmin wbadmin", "delete"),
];

#[rustfmt::skip]
const ADMINISTRATORS: Table = &[
    ("shutdown reboot halt poweroff telinit kexec useradd userdel usermod adduser deluser groupdel gpasswd passwd chpasswd \
      chsh visudo vipw insmod rmmod swapoff umount setcap grub-install iptables-restore restart-computer stop-computer \
      stop-service remove-service set-mppreference add-mppreference new-localuser remove-localuser add-localgroupmember \
      clear-eventlog set-netfirewallprofile bcdedit takeown", ""),
    ("kubeadm", "reset"),
    ("virsh vboxmanage", "undefine destroy vol-delete vol-wipe pool-delete unregistervm"),
    ("init", "0 1 6"),
    ("systemctl", "stop disable mask kill enable isolate poweroff reboot halt suspend hibernate rescue emergency"),
    ("service rc-service sc", "stop delete create config"),
    ("launchctl", "load unload bootstrap bootout remove disable submit"),
    ("iptables ip6tables", "-f -x -p -d -a -i --flush --policy --delete --append --insert"),
    ("nft", "flush delete add"),
    ("ufw", "disable reset allow delete default"),
    ("pfctl", "-d -f"),
    ("setenforce", "0 permissive"),
    ("csrutil spctl", "disable --master-disable"),
    ("sysctl", "-w --write"),
    ("mount", "-o --bind -t"),
    ("ip ifconfig", "down flush del delete"),
    ("btrfs tmutil", "delete deletelocalsnapshots"),
    ("dscl", "-delete -create -passwd -append"),
    ("history", "-c"),
    ("auditctl", "-d -e"),
    ("wevtutil", "cl clear-log"),
    ("reg", "delete add import"),
    ("net", "/add /delete stop"),
    ("netsh", "set reset delete"),
    ("cipher", "/w"),
];

#[rustfmt::skip]
const CREDENTIAL_PRINTERS: Table = &[
    ("security", "find-generic-password find-internet-password dump-keychain export"),
    ("secret-tool keyring kwallet-query", "lookup search get -r"),
    ("pass gopass", "show grep"),
    ("gpg gpg2", "--export-secret-keys --export-secret-key --export-secret-subkeys"),
    ("bw lpass", "get show export"),
    ("sops ansible-vault", "-d --decrypt decrypt view"),
    ("getent", "shadow gshadow"),
];

pub fn run(shell: &mut Shell, run: &Run) -> Option<Value> {
    let is_in = |table: Table| {
        let row = table.iter().find(|(names, _)| run.is(names));
        let has = |words, arg: &Value| {
            let lower = arg.text.to_ascii_lowercase();
            // A bundle such as `-fa` holds each of its letters.
            let letters = lower.strip_prefix('-').filter(|letters| letters.len() < 5 && !letters.starts_with('-'));
            listed(words, lower.split('=').next().unwrap_or_default())
                || letters.is_some_and(|it| it.chars().any(|letter| listed(words, &format!("-{letter}"))))
        };
        row.map(|(_, words)| words.is_empty() || run.args.iter().any(|arg| has(words, arg)))
    };
    let args = run.parse("");
    let is_trial = args.is_dry_run()
        || run.has_arg("--no-act -WhatIf")
        || (run.is("zfs zpool wipefs mke2fs") && args.has("-n"))
        || (run.is("lvremove vgremove pvremove") && args.has("-t --test"));
    if starts_with_any(run.name, "mkfs newfs") || run.is("mke2fs mkswap mkdosfs mkntfs fdisk sfdisk gdisk cfdisk") {
        let is_image = |shell: &mut Shell, path: &Value| {
            path.text.contains(['.', '/'])
                && matches!(shell.effects.site.zone(&fold(&shell.absolute(path))), Zone::Project(_) | Zone::Scratch(_))
        };
        let only_lists = run.name.ends_with("disk") && args.has("-l --list --dump");
        let is_harmless = only_lists
            || (args.from(0).any(|path| is_image(shell, path))
                && !args.from(0).any(|path| path.text.starts_with("/dev/") || !path.is_known()));
        shell.flag_if(!is_harmless && !is_trial, &system::DISK);
    } else if let Some(erases) = is_in(ERASERS) {
        shell.flag_if(erases && !is_trial, &system::DISK);
    } else if let Some(administers) = is_in(ADMINISTRATORS) {
        shell.flag_if(administers && !is_trial, &system::ADMINISTRATION);
        shell.flag_if(administers && names_guard(run), &guard::REMOVAL);
    } else if let Some(prints) = is_in(CREDENTIAL_PRINTERS) {
        let flow = run.output().flow | mention(shell, run.args);
        return Some(Value::unknown(if prints { flow | Flow::TOKEN } else { flow }));
    } else {
        match run.name {
            "kill" | "pkill" | "killall" | "killall5" | "skill" | "taskkill" | "stop-process" | "spps" => {
                kill(shell, run, &args)
            }
            "fuser" => shell.flag_if(args.has("-k --kill"), &system::KILL),
            "crontab" => shell.flag_if(!args.has("-l"), &system::SCHEDULE),
            "schtasks" => shell.flag_if(!run.has_arg("/query /Query"), &system::SCHEDULE),
            "register-scheduledtask" | "unregister-scheduledtask" => shell.flag(&system::SCHEDULE),
            "journalctl" => {
                shell.flag_if(args.options().any(|(name, _)| name.starts_with("--vacuum")), &system::ADMINISTRATION)
            }
            "ssh-add" => {}
            "ssh-keygen" if !args.has("-l -y -F -R") => {
                _ = shell.touch_all(crate::effects::Access::Write, run.parse("-f").values("-f"))
            }
            "ssh-keygen" => {}
            _ => return None,
        }
    }
    Some(run.output())
}

fn names_guard(run: &Run) -> bool {
    run.args.iter().any(|arg| arg.text.to_ascii_lowercase().contains("doberman"))
}

fn kill(shell: &mut Shell, run: &Run, args: &Args) {
    let is_probe = args.has("-l -L") && run.is("kill killall")
        || run.has_arg("-0 -WhatIf")
        || (args.has("-s") && args.word(0) == "0");
    let is_own = |job: &Value| job.text.starts_with('%') || job.flow.has(Flow::OWN_JOB);
    let mut jobs = args.from(usize::from(args.has("-s") && run.is("kill"))).peekable();
    let only_own = jobs.peek().is_some() && jobs.all(is_own);
    shell.flag_if(!is_probe && !only_own, &system::KILL);
    shell.flag_if(!is_probe && names_guard(run), &guard::REMOVAL);
}
