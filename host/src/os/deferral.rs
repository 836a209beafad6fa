//! Putting off the signals that ask a process to end.

/// They arrive when this is dropped.
pub struct Deferred {
    #[cfg(unix)]
    earlier: libc::sigset_t,
}

/// For a few steps that must not be parted. It holds for this thread, so call it where there is no other.
#[must_use]
pub fn defer_signals() -> Deferred {
    cfg_select! {
        unix => {
            // SAFETY: zeros are a valid set, and both sets outlive the calls.
            unsafe {
                let (mut signals, mut earlier) = (std::mem::zeroed(), std::mem::zeroed());
                libc::sigemptyset(&mut signals);
                for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGTSTP] {
                    libc::sigaddset(&mut signals, signal);
                }
                libc::pthread_sigmask(libc::SIG_BLOCK, &signals, &mut earlier);
                Deferred { earlier }
            }
        }
        _ => Deferred {},
    }
}

#[cfg(unix)]
impl Drop for Deferred {
    fn drop(&mut self) {
        // SAFETY: the set is one that the system filled in.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.earlier, std::ptr::null_mut()) };
    }
}
