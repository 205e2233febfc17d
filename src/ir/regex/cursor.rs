//! A position in a pattern, and the tokens that read the same wherever they stand.

/// What is wrong, and the offset of the byte where it starts.
#[derive(Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub problem: &'static str,
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pattern: &'a [u8],
    pub offset: usize,
    /// Known beforehand, so that a run of `[:` is not searched again and again.
    last_posix_close: Option<usize>,
}

impl<'a> Cursor<'a> {
    pub fn new(pattern: &'a str) -> Self {
        Self { pattern: pattern.as_bytes(), offset: 0, last_posix_close: pattern.rfind(":]") }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.pattern[self.offset..]
    }

    pub fn take(&mut self) -> Option<u8> {
        let byte = *self.rest().first()?;
        self.offset += 1;
        Some(byte)
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix.as_bytes());
        self.offset += if found { prefix.len() } else { 0 };
        found
    }

    /// Moves past the next `end`, and returns what came before it.
    pub fn until(&mut self, end: &str) -> Option<&'a [u8]> {
        let rest = self.rest();
        let length = rest.windows(end.len()).position(|window| window == end.as_bytes())?;
        self.offset += length + end.len();
        Some(&rest[..length])
    }

    /// The name in `[:name:]`. RE2 looks for the end even beyond the enclosing class.
    pub fn posix_name(&mut self) -> Option<&'a [u8]> {
        let closes = self.last_posix_close.is_some_and(|close| close >= self.offset + 2);
        if closes && self.eat("[:") { self.until(":]") } else { None }
    }

    /// After `{`: the bounds of a counted repeat. Without them the brace is a literal.
    pub fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        let mut ahead = *self;
        let min = ahead.decimal()?;
        let max = match ahead.rest() {
            [b',', b'}', ..] => ahead.take().and(None),
            _ if ahead.eat(",") => Some(ahead.decimal()?),
            _ => Some(min),
        };
        ahead.eat("}").then(|| {
            *self = ahead;
            (min, max)
        })
    }

    fn decimal(&mut self) -> Option<u32> {
        let leading_zero = self.rest().starts_with(b"0");
        let (value, length) = self.digits(10, 9);
        (length == 1 || length > 1 && !leading_zero).then_some(value)
    }

    /// The value of up to `most` digits, and how many there were.
    fn digits(&mut self, radix: u32, most: usize) -> (u32, usize) {
        let digits = self.rest().iter().take(most).map_while(|&b| char::from(b).to_digit(radix));
        let (value, length) = digits.fold((0u32, 0), |(value, length), digit| {
            (value.saturating_mul(radix).saturating_add(digit), length + 1)
        });
        self.offset += length;
        (value, length)
    }

    /// After a backslash: the byte that the escape stands for.
    pub fn escaped_byte(&mut self) -> Result<u8, &'static str> {
        let code = match self.rest() {
            [b'0', ..] | [b'1'..=b'7', b'0'..=b'7', ..] => self.digits(8, 3).0,
            _ if self.eat("x") => {
                self.hexadecimal().ok_or(r"\x needs two hexadecimal digits, as in \x2F")?
            }
            _ => return self.named_escape(),
        };
        u8::try_from(code).map_err(
            |_| r"Envoy matches bytes, so an escape ends at \xFF; write the character itself",
        )
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        let braced = self.eat("{");
        let (value, length) = self.digits(16, if braced { usize::MAX } else { 2 });
        (if braced { length > 0 && self.eat("}") } else { length == 2 }).then_some(value)
    }

    fn named_escape(&mut self) -> Result<u8, &'static str> {
        match self.take().ok_or(r"a backslash ends the pattern; write \\ to match one")? {
            b'a' => Ok(0x07),
            b'f' => Ok(0x0c),
            b'n' => Ok(b'\n'),
            b'r' => Ok(b'\r'),
            b't' => Ok(b'\t'),
            b'v' => Ok(0x0b),
            b'1'..=b'9' => Err("RE2 has no backreferences"),
            byte if byte.is_ascii() && !byte.is_ascii_alphanumeric() => Ok(byte),
            _ => Err(r"RE2 has no such escape here; write \\ to match a backslash"),
        }
    }
}
