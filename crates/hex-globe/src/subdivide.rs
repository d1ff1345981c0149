//! How a cell's state passes to its children and back.

use hex_core::{Cell, Schema};

use crate::tree::BLOCK;
use crate::{Family, Site};

/// A cell's state that can live on a [`Planet`](crate::Planet) whose leaves refine and coarsen. A
/// [`fixed`](crate::Planet::fixed) planet does not need it.
///
/// One law binds the methods: after `subdivide` or `reconcile`, `aggregate` gives the parent
/// exactly. An amount that `aggregate` sums is then conserved through every transition. Keep it in
/// 64 bits, as a base cell holds about 2^42 of the finest cells. Results must depend only on the
/// arguments. A debug build checks the law at every transition, and panics where it is broken.
///
/// # Examples
///
/// ```
/// use hex_globe::{Family, Site, Subdivide};
///
/// hex_core::schema! {
///     pub struct Herd { pub deer: u64 as DeerField }
///     filled = |herd| herd.deer > 0;
/// }
///
/// impl Subdivide for Herd {
///     fn initial(site: &Site) -> Self {
///         Self { deer: site.weight / 1000 }
///     }
///
///     fn subdivide(parent: Self, family: &Family, children: &mut [Self]) {
///         family.share(parent.deer, children, |herd| &mut herd.deer);
///     }
///
///     fn aggregate(children: &[Self], _: &Family) -> Self {
///         Self { deer: children.iter().map(|herd| herd.deer).sum() }
///     }
///
///     fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
///         family.share(parent.deer, children, |herd| &mut herd.deer);
///     }
/// }
/// ```
#[doc(alias("aggregate", "refine", "coarsen"))]
pub trait Subdivide: Schema {
    /// The state of a base cell on a new planet.
    fn initial(site: &Site) -> Self {
        let _ = site;
        Self::EMPTY
    }

    /// Fills in `children`, which start empty, for a parent with no detail to restore.
    fn subdivide(parent: Self, family: &Family, children: &mut [Self]);

    /// The parent that stands for `children`.
    fn aggregate(children: &[Self], family: &Family) -> Self;

    /// Brings `children`, as they were when they gave way, up to date with what their parent has
    /// become since. If the parent has not changed, they are restored without this call.
    fn reconcile(parent: Self, family: &Family, children: &mut [Self]);
}

/// The methods of a state's [`Subdivide`], held as values so that a planet needs no such bound.
#[derive(Clone, Copy)]
pub(crate) struct Laws<S> {
    pub(crate) initial: fn(&Site) -> S,
    subdivide: fn(S, &Family, &mut [S]),
    pub(crate) aggregate: fn(&[S], &Family) -> S,
    reconcile: fn(S, &Family, &mut [S]),
}

impl<S: Subdivide> Laws<S> {
    pub(crate) const OF_STATE: Self = Self {
        initial: S::initial,
        subdivide: S::subdivide,
        aggregate: S::aggregate,
        reconcile: S::reconcile,
    };
}

impl<S: Schema> Laws<S> {
    /// Makes `children` those of `parent`. They hold detail that `was_kept`, or else are empty.
    #[inline]
    pub(crate) fn refine(&self, parent: S, family: &Family, children: &mut [S], was_kept: bool) {
        if !was_kept {
            (self.subdivide)(parent, family, children);
            self.debug_check("subdivide", parent, family, children);
        } else if !(self.aggregate)(children, family).is_same(&parent) {
            (self.reconcile)(parent, family, children);
            self.debug_check("reconcile", parent, family, children);
        }
    }

    /// Whether `children`, whose aggregate is `parent`, differ from those that subdividing it gives.
    pub(crate) fn is_detail(&self, parent: S, family: &Family, children: &[S]) -> bool {
        let plain = &mut [S::EMPTY; BLOCK][..children.len()];
        self.refine(parent, family, plain, false);
        !children.iter().zip(plain).all(|(child, plain)| child.is_same(plain))
    }

    fn debug_check(&self, method: &str, parent: S, family: &Family, children: &[S]) {
        if cfg!(debug_assertions) {
            let again = (self.aggregate)(children, family);
            assert!(
                again.is_same(&parent),
                "`Subdivide` for {} breaks its law at cell {}: after `{method}` of {parent:?}, \
                 `aggregate` gives {again:?}. `Family` has arithmetic that is exact, for floats too",
                std::any::type_name::<S>(),
                family.cell(),
            );
        }
    }
}

/// Children copy their parent, and a parent is its middle child. When a parent has changed, so do
/// the children that were like it.
impl Subdivide for Cell {
    fn subdivide(parent: Self, _: &Family, children: &mut [Self]) {
        children.fill(parent);
    }

    fn aggregate(children: &[Self], _: &Family) -> Self {
        children[0]
    }

    fn reconcile(parent: Self, _: &Family, children: &mut [Self]) {
        let was = children[0];
        children.iter_mut().filter(|child| **child == was).for_each(|child| *child = parent);
    }
}
