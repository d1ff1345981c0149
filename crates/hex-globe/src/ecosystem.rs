//! The built-in ecosystem on the planet.

use hex_sim::EcoCell;

use crate::tree::BLOCK;
use crate::{Family, Site, Subdivide};

/// Water and vapour are shared and summed, and vegetation is averaged. A cell's height is its
/// terrain's plus what has been built or dug there, and it is that difference which is averaged.
impl Subdivide for EcoCell {
    fn initial(site: &Site) -> Self {
        Self::new(site.ground.height_mm, site.weight)
    }

    fn subdivide(parent: Self, family: &Family, children: &mut [Self]) {
        let raised = raised_mm(&parent, family.parent());
        for (child, site) in children.iter_mut().zip(family.children()) {
            let height_mm = site.ground.height_mm.wrapping_add(raised);
            *child = Self { water: 0, vapour: 0, height_mm, ..parent };
        }
        share_water(&parent, family, children);
    }

    fn aggregate(children: &[Self], family: &Family) -> Self {
        let sum =
            |amount: fn(&Self) -> u64| children.iter().map(amount).fold(0, u64::saturating_add);
        let raised = children.iter().zip(family.children()).map(|(child, at)| raised_mm(child, at));
        Self {
            water: sum(|child| child.water),
            vapour: sum(|child| child.vapour),
            height_mm: family.parent().ground.height_mm.wrapping_add(family.average(raised)),
            vegetation: family.average(children.iter().map(|child| child.vegetation.into())) as u16,
            is_ground: children.iter().any(|child| child.is_ground),
        }
    }

    fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
        let raised = &mut [0; BLOCK][..children.len()];
        let cover = &mut [0; BLOCK][..children.len()];
        for (i, (child, site)) in children.iter().zip(family.children()).enumerate() {
            (raised[i], cover[i]) = (raised_mm(child, site), child.vegetation.into());
        }
        family.level(raised_mm(&parent, family.parent()), raised, i32::MIN..=i32::MAX);
        family.level(parent.vegetation.into(), cover, 0..=u16::MAX.into());
        let was_ground = children.iter().any(|child| child.is_ground);
        for (i, (child, site)) in children.iter_mut().zip(family.children()).enumerate() {
            child.height_mm = site.ground.height_mm.wrapping_add(raised[i]);
            child.vegetation = cover[i] as u16;
            child.is_ground = parent.is_ground && (child.is_ground || !was_ground);
        }
        share_water(&parent, family, children);
    }
}

fn raised_mm(cell: &EcoCell, site: &Site) -> i32 {
    cell.height_mm.wrapping_sub(site.ground.height_mm)
}

fn share_water(parent: &EcoCell, family: &Family, children: &mut [EcoCell]) {
    family.share(parent.water, children, |child| &mut child.water);
    family.share(parent.vapour, children, |child| &mut child.vapour);
}
