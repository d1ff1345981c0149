//! How many states a rule has, and the letters that stand for them.

/// The letters `A` to `X`. Each of the prefixes `p` to `y` adds this many states more.
const LETTERS: u8 = 24;

/// The number of states that a pattern with this `rule` can hold, counting the empty one.
///
/// It is 2 for a birth and survival rule, and the last number of a Generations rule. Any other
/// rule, such as one that Golly looks up by name, may use all 256.
///
/// # Examples
///
/// ```
/// assert_eq!(["B2/S34H", "34/2/3H", "WireWorld"].map(hex_io::rle_states), [2, 3, 256]);
/// ```
pub fn rle_states(rule: &str) -> u16 {
    let rule = rule.split(':').next().unwrap_or_default().to_ascii_uppercase();
    let counts = rule.trim_start_matches(['B', 'S']);
    let has_counts = counts.starts_with(|next: char| next.is_ascii_digit() || "/_".contains(next));
    if !has_counts {
        return if matches!(counts, "" | "H") || rule == "LIFE" { 2 } else { 256 };
    }
    // Among the counts of a rule for squares, a `C` is one of the letters for arrangements.
    let is_hexagonal = rule.ends_with('H');
    let (rest, last) = rule.rsplit_once(['/', '_']).unwrap_or(("", &rule));
    let states = match last.rsplit_once(['C', 'G']) {
        Some((before, states)) if before.is_empty() || is_hexagonal => states,
        _ if rest.contains(['/', '_']) => last,
        _ => return 2,
    };
    states.trim_end_matches(['H', 'V']).parse().map_or(256, |states: u16| states.clamp(2, 256))
}

/// The state that a letter from `A` to `X` stands for after a `prefix` from `p` to `y`, or none.
#[inline]
pub(super) fn of_letters(prefix: Option<u8>, letter: u8) -> u16 {
    let laps = prefix.map_or(0, |prefix| prefix - b'o');
    u16::from(laps) * u16::from(LETTERS) + u16::from(letter - b'A' + 1)
}

/// The prefix and the letter for a state in a pattern that has more than two.
#[inline]
pub(super) fn letters(state: u8) -> (Option<u8>, u8) {
    let Some(index) = state.checked_sub(1) else { return (None, b'.') };
    ((index >= LETTERS).then_some(b'o' + index / LETTERS), b'A' + index % LETTERS)
}
