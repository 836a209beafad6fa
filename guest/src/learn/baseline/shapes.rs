//! The shapes that a baseline has met since its changes were last taken. Stored ones are never loaded.

use crate::Map;
use crate::learn::shapes::{Kind, Shape};
use crate::types::exported::baselines::ShapeCount;

#[derive(Default)]
pub struct Shapes(Map<String, (Kind, u64)>);

impl Shapes {
    /// Says whether that took room.
    pub fn observe(&mut self, kind: Kind, text: &str, has_room: bool) -> bool {
        if let Some((known, count)) = self.0.get_mut(text) {
            (*known, *count) = (kind.max(*known), *count + 1);
            return false;
        }
        has_room && self.0.insert(text.to_owned(), (kind, 1)).is_none()
    }

    pub fn observe_all(&mut self, shapes: &[Shape]) {
        shapes.iter().for_each(|shape| _ = self.observe(shape.kind, &shape.text, true));
    }

    /// In the order of their texts.
    pub fn take_changes(&mut self) -> Vec<ShapeCount> {
        let row = |(text, (kind, count))| ShapeCount { shape: Shape { kind, text }, count };
        let mut rows: Vec<ShapeCount> = std::mem::take(&mut self.0).into_iter().map(row).collect();
        rows.sort_unstable_by(|a, b| a.shape.text.cmp(&b.shape.text));
        rows
    }
}
