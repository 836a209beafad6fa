fn main() -> std::process::ExitCode {
    doberman::main()
}
