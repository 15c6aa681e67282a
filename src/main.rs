fn main() -> std::process::ExitCode {
    peaberry::cli::main()
}
