//! Answers, ties included, are the same in every run and with every set of vector instructions.

use hex_core::{Axial, Cell, Region, Unbounded};
use hex_path::{
    FieldOfView, FieldRequest, Movement, PathRequest, PathScratch, distance_field, field_of_view,
    flow_field,
};
use hex_store::VectorLevel;

use crate::support::{Land, Rule, mix, route};

#[test]
fn routes_fields_and_views_have_pinned_hashes() {
    let land = Land::new(Unbounded, Region::around((0, 0), 100), 5, 20);
    let (mut world, picks, scratch) = (land.world(), land.pick(12), &mut PathScratch::new());
    let add = |hash: u64, cell: Axial| mix(hash, cell) ^ hash.rotate_left(32);
    for level in VectorLevel::all() {
        world.set_vector_level(level);
        let (mut routes, mut fields, mut views) = (0, 0, 0);
        for rule in [Rule::Even(1), Rule::Entry { min: 1, scale: 2 }, Rule::Slopes] {
            let movement: &dyn Movement<Cell> = &rule;
            for ends in picks.windows(2) {
                let request = PathRequest::new(ends[0], ends[1]).partial(true);
                routes = route(&world, request, movement).path.into_iter().fold(routes, add);
            }
            for spread in [distance_field, flow_field] {
                let request = FieldRequest::new(picks[..3].iter().copied());
                let field = spread(&world, &request, movement, scratch).unwrap();
                fields = field.iter().filter_map(|(cell, _)| field.next(cell)).fold(fields, add);
            }
        }
        let mut view = FieldOfView::new();
        for &eye in &picks {
            field_of_view(&world, eye, 30, |_, cell| cell.color == 0, &mut view).unwrap();
            views = view.iter().fold(views, add);
        }
        let hashes = [routes, fields, views].map(|hash| format!("{hash:016x}"));
        assert_eq!(
            hashes,
            ["0496b34a345c2b24", "a0318b2acece5c3f", "9b0e980727dec98e"],
            "{}",
            level.name()
        );
    }
}
