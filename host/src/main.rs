#[cfg(windows)]
#[global_allocator]
static ALLOCATOR: doberman::RefusingAllocator = doberman::RefusingAllocator;

fn main() -> std::process::ExitCode {
    doberman::main()
}
