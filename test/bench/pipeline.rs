fn main() -> anyhow::Result<()> {
    gatewright::bench::run()
}
