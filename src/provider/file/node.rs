//! A YAML or JSON value that remembers its lines.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

#[derive(Clone)]
pub struct Node {
    /// For the value of a field, the line of its name.
    pub line: u64,
    pub data: Data,
}

#[derive(Clone)]
pub enum Data {
    Scalar(Value),
    List(Vec<Node>),
    /// Sorted by name. A name that the file repeats is repeated here.
    Map(Vec<(String, Node)>),
}

impl Node {
    pub fn fields(&self) -> &[(String, Node)] {
        if let Data::Map(fields) = &self.data { fields } else { &[] }
    }

    pub fn items(&self) -> &[Node] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Data::Scalar(value) = &self.data { value.as_str() } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Scalar(Value::Null))
    }

    /// A field that is present and not null.
    pub fn get(&self, name: &str) -> Option<&Node> {
        let (_, node) = self.fields().iter().find(|(key, _)| key == name)?;
        (!node.is_null()).then_some(node)
    }

    pub fn take(&mut self, name: &str) -> Option<Node> {
        let Data::Map(fields) = &mut self.data else { return None };
        let index = fields.iter().position(|(key, _)| key == name)?;
        Some(fields.remove(index).1)
    }

    /// Leaves out null fields, as the API server does before it applies defaults.
    pub fn to_value(&self) -> Value {
        match &self.data {
            Data::Scalar(value) => value.clone(),
            Data::List(items) => items.iter().map(Node::to_value).collect(),
            Data::Map(fields) => fields
                .iter()
                .filter(|(_, node)| !node.is_null())
                .map(|(name, node)| (name.clone(), node.to_value()))
                .collect(),
        }
    }

    /// As `to_value`, but it keeps the fields that are null.
    pub fn as_written(&self) -> Value {
        match &self.data {
            Data::Scalar(value) => value.clone(),
            Data::List(items) => items.iter().map(Node::as_written).collect(),
            Data::Map(fields) => {
                fields.iter().map(|(name, node)| (name.clone(), node.as_written())).collect()
            }
        }
    }

    /// Makes the nulls in a map of strings empty strings, as Go's decoder does.
    pub fn blank_nulls(&mut self, path: &[&str]) {
        let Data::Map(fields) = &mut self.data else { return };
        for (name, node) in fields {
            match path {
                [] if node.is_null() => node.data = Data::Scalar("".into()),
                [first, rest @ ..] if first == name => node.blank_nulls(rest),
                _ => {}
            }
        }
    }

    /// The line of a path such as `spec.rules[0].name`, or of as much of it as exists.
    pub fn line_of(&self, path: &str) -> u64 {
        let step = self.item_at(path).or_else(|| self.field_at(path.trim_start_matches('.')));
        step.map_or(self.line, |(child, rest)| child.line_of(rest))
    }

    /// The item that `path` begins with, and the rest of the path.
    fn item_at<'p>(&self, path: &'p str) -> Option<(&Node, &'p str)> {
        let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
        Some((self.items().get(index.parse::<usize>().ok()?)?, rest))
    }

    /// The same for a field. Its name may have dots, as a label's does.
    fn field_at<'p>(&self, path: &'p str) -> Option<(&Node, &'p str)> {
        let named = self.fields().iter().filter(|(name, _)| !name.is_empty());
        let begun = named.filter_map(|(name, node)| Some((node, path.strip_prefix(&**name)?)));
        let whole = begun.filter(|(_, rest)| rest.is_empty() || rest.starts_with(['.', '[']));
        whole.min_by_key(|(_, rest)| rest.len())
    }

    /// A field of this map that is given twice, with different values.
    pub fn repeated_field(&self) -> Option<&(String, Node)> {
        let mut pairs = self.fields().array_windows();
        pairs.find(|[a, b]| a.0 == b.0 && a.1.to_value() != b.1.to_value()).map(|[_, later]| later)
    }

    /// The first result of `inspect` on this node or one inside it.
    pub fn search<'a, T>(&'a self, inspect: &impl Fn(&'a Node) -> Option<T>) -> Option<T> {
        inspect(self).or_else(|| self.children().find_map(|child| child.search(inspect)))
    }

    /// The fewest bytes that could spell this node without aliases.
    pub fn size(&self) -> usize {
        let names: usize = self.fields().iter().map(|(name, _)| name.len()).sum();
        let children: usize = self.children().map(Node::size).sum();
        1 + self.as_str().map_or(0, str::len) + names + children
    }

    fn children(&self) -> impl Iterator<Item = &Node> {
        self.items().iter().chain(self.fields().iter().map(|(_, node)| node))
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Spanned { value, referenced, .. } = Spanned::deserialize(deserializer)?;
        Ok(Self { line: referenced.line(), data: value })
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DataVisitor)
    }
}

struct DataVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),+) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Data, E> {
            Ok(Data::Scalar(value.into()))
        }
    )+};
}

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_str: &str);

    fn visit_unit<E: Error>(self) -> Result<Data, E> {
        Ok(Data::Scalar(Value::Null))
    }

    /// kubectl sends `80.0` as `80`.
    fn visit_f64<E: Error>(self, value: f64) -> Result<Data, E> {
        let whole = value as i64;
        Ok(Data::Scalar(if whole as f64 == value { whole.into() } else { value.into() }))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Data, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element()? {
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(Data::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Data, A::Error> {
        let mut fields = Vec::new();
        while let Some((name, data)) = access.next_entry::<Spanned<String>, Data>()? {
            fields.push((name.value, Node { line: name.defined.line(), data }));
        }
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        fields.shrink_to_fit();
        Ok(Data::Map(fields))
    }
}
