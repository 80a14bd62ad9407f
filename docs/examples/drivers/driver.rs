//! A tablefuzz driver for a table in Rust. Edit `Map`, `CALLS` and `Table`, and keep the name of
//! this file, which it reads to print tests.
//!
//!     rustc -O -C debug-assertions driver.rs && tablefuzz fuzz --driver ./driver

type Map = std::collections::HashMap<i64, i64, std::hash::BuildHasherDefault<ForcedHasher>>;

/// The methods of `Table` that are to be tested. The others may be `unimplemented!()`.
pub const CALLS: &str = "set get insert erase size walk erase_if clear reserve maintain copy hash";

pub struct Table(Map);

impl Table {
    pub fn empty() -> Self {
        Table(Map::default())
    }
    pub fn set(&mut self, key: i64, value: i64) {
        self.0.insert(key, value);
    }
    pub fn get(&mut self, key: i64) -> Option<i64> {
        self.0.get(&key).copied()
    }
    pub fn insert(&mut self, key: i64, value: i64) -> bool {
        let is_new = !self.0.contains_key(&key);
        self.0.entry(key).or_insert(value);
        is_new
    }
    pub fn erase(&mut self, key: i64) -> bool {
        self.0.remove(&key).is_some()
    }
    pub fn size(&self) -> usize {
        self.0.len()
    }
    pub fn walk(&self) -> Vec<(i64, i64)> {
        self.0.iter().map(|(key, value)| (*key, *value)).collect()
    }
    pub fn erase_if(&mut self, keys: &[i64]) -> usize {
        let chosen: std::collections::BTreeSet<_> = keys.iter().collect();
        let before = self.0.len();
        self.0.retain(|key, _| !chosen.contains(key));
        before - self.0.len()
    }
    pub fn clear(&mut self) {
        self.0.clear();
    }
    pub fn reserve(&mut self, count: usize) {
        self.0.reserve(count.saturating_sub(self.0.len()));
    }
    pub fn maintain(&mut self, count: usize) {
        self.0.shrink_to(count);
    }
    pub fn copy_from(&mut self, other: &Table) {
        self.0.clone_from(&other.0);
    }
}

// Nothing below needs editing.

thread_local!(static FORCED: std::cell::RefCell<(String, u64)> = Default::default());

pub fn force_hash(kind: &str, amount: u64) {
    FORCED.with(|forced| forced.replace((kind.to_string(), amount)));
}

/// Gives each key the hash that the script asks for.
#[derive(Default)]
pub struct ForcedHasher(u64);

impl std::hash::Hasher for ForcedHasher {
    fn write(&mut self, bytes: &[u8]) {
        for byte in bytes {
            self.0 = (self.0 ^ u64::from(*byte)).wrapping_mul(0x100000001b3);
        }
    }
    fn write_u64(&mut self, key: u64) {
        self.0 = self.0.rotate_left(29) ^ key;
    }
    fn finish(&self) -> u64 {
        let mut mixed = self.0.wrapping_add(1).wrapping_mul(0x9e3779b97f4a7c15);
        mixed = (mixed ^ (mixed >> 32)).wrapping_mul(0xbf58476d1ce4e5b9);
        mixed ^= mixed >> 32;
        FORCED.with(|forced| {
            let (kind, amount) = &*forced.borrow();
            match kind.as_str() {
                "identity" => self.0,
                "constant" => *amount,
                "few" => mixed % amount,
                "low-bits" => mixed << amount,
                "high-bits" => mixed >> amount,
                "last-slots" => !(mixed % amount),
                _ => mixed,
            }
        })
    }
}

// The protocol. A test that `tablefuzz show` prints is all that is above, and:
const TEST: &str = "
fn main() {
    >> calls
}
>> new let mut $table = Table::empty();
>> do $call;
>> erase_if $table.erase_if(&[$keys])
>> copy $table.copy_from(&$other)
>> expect assert_eq!($call, $expected);
>> attempt std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| $call)).ok();
>> loop for i in 0..$count {
>> end_loop }
>> found Some($value)
>> absent None
>> times $table.walk().iter().filter(|entry| entry.0 == $key).count()
>> value_of $table.walk().iter().find(|entry| entry.0 == $key).unwrap().1
>> key_at $table.walk()[$count].0
";

use std::io::{BufRead, BufReader, BufWriter, Write};

fn answer(line: &str, tables: &mut Vec<Table>, slot: &mut usize, out: &mut impl Write) {
    let mut words = line.split_ascii_whitespace();
    let call = words.next().unwrap();
    if call == "hash" {
        let (kind, amount) = (words.next().unwrap(), words.next().unwrap());
        force_hash(kind, amount.parse().unwrap());
    }
    let given: Vec<i64> = words.map(|word| word.parse().unwrap()).collect();
    while tables.len() <= *slot {
        tables.push(Table::empty());
    }
    let table = &mut tables[*slot];
    let written = match call {
        "get" => match table.get(given[0]) {
            Some(value) => write!(out, "{value}"),
            None => write!(out, "absent"),
        },
        "insert" => write!(out, "{}", u8::from(table.insert(given[0], given[1]))),
        "erase" => write!(out, "{}", u8::from(table.erase(given[0]))),
        "erase_if" => write!(out, "{}", table.erase_if(&given)),
        "size" => write!(out, "{}", table.size()),
        "walk" => (table.walk().iter()).try_for_each(|(key, value)| write!(out, "{key} {value} ")),
        "source" => {
            let own = include_str!("driver.rs").split("\n// The protocol.").next();
            let text = own.unwrap().to_string() + TEST;
            write!(out, "{}", text.replace('\\', "\\\\").replace('\n', "\\n"))
        }
        _ => {
            match call {
                "new" => *table = Table::empty(),
                "set" => table.set(given[0], given[1]),
                "clear" => table.clear(),
                "reserve" => table.reserve(given[0] as usize),
                "maintain" => table.maintain(given[0] as usize),
                "use" => *slot = given[0] as usize,
                "copy" => {
                    let (from, to) = (given[0] as usize, *slot);
                    let (low, high) = tables.split_at_mut(from.max(to));
                    match to < from {
                        true => low[to].copy_from(&high[0]),
                        false => high[0].copy_from(&low[from]),
                    }
                }
                "hash" => {}
                _ => panic!("this driver has no call {}", call),
            }
            write!(out, "ok")
        }
    };
    written.unwrap();
}

thread_local!(static PANIC: std::cell::Cell<String> = Default::default());

fn main() -> std::io::Result<()> {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().unwrap();
        PANIC.with(|text| text.set(format!("at {place}: {panic}").replace('\n', " ")));
    }));
    let mut input = BufReader::with_capacity(1 << 16, std::io::stdin());
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout());
    let (mut tables, mut slot, mut line) = (Vec::new(), 0, String::new());
    writeln!(out, "tablefuzz-driver 1 use source {CALLS}")?;
    loop {
        // Answers are flushed only when no more calls are waiting.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
        line.clear();
        if input.read_line(&mut line)? == 0 {
            return Ok(());
        }
        let call = || answer(&line, &mut tables, &mut slot, &mut out);
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(call)).is_err() {
            write!(out, "error {}", PANIC.with(|text| text.take()))?;
        }
        writeln!(out)?;
    }
}
