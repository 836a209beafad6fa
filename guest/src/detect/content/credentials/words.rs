//! Tells words and identifiers from random text.

/// For each letter, those that often follow it in English and in code.
#[rustfmt::skip]
const FOLLOWERS: [u32; 26] = letter_sets([
    "bcdfgiklmnprstuvwxyz", "abeijlorsuy", "acehiklmorstuy", "abdegilorstuy", "abcdefgiklmnopqrstvwxy", "aefilorstuy",
    "aeghilnorsu", "aeimortuy", "abcdefgklmnoprstvxz", "aeosu", "aeilsw", "acdefgilnopstuy", "abdeilmopstuy",
    "acdefgiklnopstuvy", "abcdefgiklmnoprstuvwxy", "adehiloprstuy", "u", "abcdefgiklmnoprstuvwy",
    "acefghiklmnopqrstuwy", "acdefhilmnoprstuwy", "abcdefgilmnoprst", "aeio", "aehinors", "aceipt", "einopst", "aeio",
]);

const fn letter_sets(lists: [&str; 26]) -> [u32; 26] {
    let (mut sets, mut row) = ([0; 26], 0);
    while row < lists.len() {
        let mut letters = lists[row].as_bytes();
        while let [letter, rest @ ..] = letters {
            sets[row] |= 1 << (*letter - b'a');
            letters = rest;
        }
        row += 1;
    }
    sets
}

/// What stands between the words of a name or a path.
pub const fn is_separator(byte: u8) -> bool {
    matches!(byte, b'_' | b'-' | b'.' | b'/' | b' ')
}

/// How many pairs of neighbours would be odd within a word, and how many pairs say anything.
/// About one in eight is odd in an identifier, and three in four are in random text.
fn odd_pairs(text: &[u8]) -> (usize, usize) {
    let (mut odd, mut all) = (0, 0);
    for &[first, second] in text.array_windows() {
        let is_mute = |byte: u8| is_separator(byte) || !byte.is_ascii();
        if is_mute(first) || is_mute(second) || (first.is_ascii_digit() && second.is_ascii_digit()) {
            continue;
        }
        let place = |letter: u8| letter.to_ascii_lowercase() - b'a';
        let is_usual = first.is_ascii_alphabetic()
            && second.is_ascii_alphabetic()
            && !(first.is_ascii_lowercase() && second.is_ascii_uppercase())
            && FOLLOWERS[usize::from(place(first))] >> place(second) & 1 != 0;
        odd += usize::from(!is_usual);
        all += 1;
    }
    (odd, all)
}

pub fn is_random(text: &[u8]) -> bool {
    let (odd, all) = odd_pairs(text);
    // Random letters may pair well by luck, but then they still spell few words.
    let is_choppy =
        || text.len() >= 10 && text.iter().all(u8::is_ascii_alphanumeric) && bytes_in_words(text) * 2 < text.len();
    (odd >= 4 && odd * 5 >= all * 2) || (odd >= 3 && is_choppy())
}

/// How much of `text` is words of three letters or more, with nothing odd about them.
pub fn bytes_in_words(text: &[u8]) -> usize {
    let is_word = |word: &&[u8]| word.len() >= 3 && word[1].is_ascii_lowercase() && odd_pairs(word).0 * 6 <= word.len();
    words(text).filter(is_word).map(<[u8]>::len).sum()
}

/// Not the opposite of [`is_random`]: a short text or a number is neither.
pub fn reads_as_words(text: &[u8]) -> bool {
    let (odd, all) = odd_pairs(text);
    odd * 4 < all
}

/// The runs of letters and the runs of digits. Letters are also split where their case starts a word.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(u8::is_ascii_alphanumeric)?..];
        let run = |from: usize, class: fn(&u8) -> bool| from + rest[from..].iter().take_while(|it| class(it)).count();
        let length = match run(0, u8::is_ascii_uppercase) {
            0 if rest[0].is_ascii_digit() => run(0, u8::is_ascii_digit),
            capitals @ (0 | 1) => run(capitals, u8::is_ascii_lowercase),
            capitals => capitals - usize::from(rest.get(capitals).is_some_and(u8::is_ascii_lowercase)),
        };
        rest.split_off(..length)
    })
}

/// Whether `word` is in `list`, in any case.
pub fn is_among(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed.as_bytes()))
}
