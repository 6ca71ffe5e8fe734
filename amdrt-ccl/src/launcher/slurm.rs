//! Slurm's lists of nodes.

/// The first host of a list such as `n[01-04,7],m3` or `rack[2-3]gpu[1-8]`, which runs task 0.
pub(super) fn first_host(list: &str) -> Option<String> {
    let mut host: String = String::new();
    let mut rest: &str = list;
    loop {
        let (plain, tail): (&str, &str) =
            rest.split_at(rest.find([',', '[']).unwrap_or(rest.len()));
        host += plain;
        let Some(bracket) = tail.strip_prefix('[') else {
            return Some(host);
        };
        let (ranges, after): (&str, &str) = bracket.split_once(']')?;
        let first: &str = ranges.split([',', '-']).next()?;
        if first.is_empty() || !first.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        host += first;
        rest = after;
    }
}
