//! The machine itself: disks, processes, services and accounts.

use super::family;

family! { "The machine";
    FORK_BOMB = "fork-bomb", DestructiveCommand, Block, Critical {
        why: "This starts copies of itself until the machine stops.",
        instead: "Start a fixed number of jobs.",
        catches: [":(){ :|:& };:"],
        leaves: ["build() { make; }; build | tee log.txt"],
    }
    DISK = "erase-disk", DestructiveCommand, Block, Critical {
        why: "This formats, repartitions or erases a disk or a volume.",
        instead: "Work on an image file, or ask the user to do it.",
        catches: ["sudo mkfs.ext4 /dev/sdb1", "diskutil eraseDisk APFS x disk2", "PS> Format-Volume -DriveLetter D"],
        leaves: ["mkfs.ext4 /tmp/disk.img", "fdisk -l", "zfs list"],
    }
    DEVICE_DATA = "device-data", DestructiveCommand, Ask, High {
        why: "This erases an app's data, or more, on a phone or a board, where it may be the only copy.",
        instead: "Install over the app with `adb install -r`, or name an emulator with `-e`.",
        catches: ["adb uninstall com.example.shop", "adb shell pm clear com.example.shop", "fastboot -w"],
        leaves: ["adb install -r app.apk", "adb -s emulator-5554 shell pm clear com.example.shop", "adb logcat -c"],
    }
    SHRED = "shred", DestructiveCommand, Ask, High {
        why: "This overwrites files so that nothing can recover them.",
        instead: "Use `rm`.",
        catches: ["shred -u notes.txt"],
        leaves: ["shred --help"],
    }
    KILL = "kill-process", DestructiveCommand, Ask, High {
        why: "This ends processes by a name, or ones that others share, so it may end someone's work.",
        instead: "Stop your own job by its id or its port, as in `kill 4242` or `fuser -k 3000/tcp`.",
        catches: ["killall node", "kill -9 -1", "pkill -f vite", "kill $(pgrep python)", "kill 1", "fuser -k 5432/tcp", "lsof -ti | xargs kill", "PS> Stop-Process -Name code"],
        leaves: ["kill -0 4242", "serve & pid=$!; kill $pid", "kill %1", "kill 4242", "lsof -ti:3000 | xargs kill -9", "fuser -k 3000/tcp", "kill $(cat server.pid)"],
    }
    ADMINISTRATION = "administration", DestructiveCommand, Ask, High {
        why: "This changes the machine itself: its power, services, accounts, packages, firewall, mounts or logs.",
        instead: "Show the user the command to run.",
        catches: ["sudo reboot", "systemctl disable sshd", "iptables -F", "userdel -r dev", "apt-get purge openssh-server"],
        leaves: ["systemctl status nginx", "iptables -L", "sudo apt-get install jq"],
    }
    SCHEDULE = "schedule", DestructiveCommand, Ask, High {
        why: "This replaces or removes scheduled jobs, which run when nobody is watching.",
        instead: "Show the user the entry to add.",
        catches: ["crontab -r", "echo '* * * * * job' | crontab -"],
        leaves: ["crontab -l"],
    }
}
