#[cfg(windows)]
#[global_allocator]
static ALLOCATOR: doberman::RefusingAllocator = doberman::RefusingAllocator;

// The entry that `scripts/build` names. A static executable relocates itself, which faults in some ninety pages of
// data one by one, so this asks for all of them at once. The advice changes no byte, and a kernel may refuse it.
#[cfg(all(target_os = "linux", target_arch = "x86_64", target_feature = "crt-static"))]
std::arch::global_asm!(
    ".globl populate_and_start",
    "populate_and_start:",
    "lea rdi, [rip + __init_array_start]",
    "and rdi, -4096",
    "lea rsi, [rip + _end]",
    "sub rsi, rdi",
    // Beside the stack, `_start` reads only this register.
    "mov r8, rdx",
    "mov edx, {advice}",
    "mov eax, {call}",
    "syscall",
    "mov rdx, r8",
    "jmp _start",
    advice = const libc::MADV_POPULATE_WRITE,
    call = const libc::SYS_madvise,
);

fn main() -> std::process::ExitCode {
    doberman::main()
}
