//! Two ways to find the areas of a flat array. Each returns their sizes.

use crate::maps::Map;

/// Labels the cells in one scan.
///
/// Of the three neighbours that come before a cell, the middle one touches both others. So only a
/// cell between those two, with the middle one blocked, has to unite anything. The cells keep their
/// first labels, which a table maps to areas, and so need no second scan.
pub(crate) fn label_flat(map: &Map, labels: &mut Vec<u32>) -> Vec<u64> {
    let (side, stride) = (map.side as usize, map.side as usize + 2);
    let (mut parents, mut sizes) = (vec![0u32], vec![0u64]);
    labels.resize(stride * stride, 0);
    for row in 1..=side {
        let (before, rest) = labels[(row - 1) * stride..].split_at_mut(stride);
        let mut label = 0;
        for (column, (own, above)) in
            (1..).zip(rest[1..=side].iter_mut().zip(before[1..].windows(2)))
        {
            label = match (label, above[0], above[1]) {
                _ if map.cost((row * stride + column) as u32) == 0 => 0,
                (0, 0, 0) => {
                    parents.push(parents.len() as u32);
                    sizes.push(0);
                    parents.len() as u32 - 1
                }
                (_, only @ 1.., _) | (only, 0, 0) | (0, 0, only) => only,
                (left, 0, right) => unite(&mut parents, left, right),
            };
            *own = label;
            sizes[label as usize] += 1;
        }
    }
    for label in 1..parents.len() {
        parents[label] = parents[parents[label] as usize];
        let size = std::mem::take(&mut sizes[label]);
        sizes[parents[label] as usize] += size;
    }
    sizes.into_iter().skip(1).filter(|&size| size > 0).collect()
}

fn unite(parents: &mut [u32], a: u32, b: u32) -> u32 {
    let [a, b] = [a, b].map(|mut label| {
        while parents[label as usize] != label {
            parents[label as usize] = parents[parents[label as usize] as usize];
            label = parents[label as usize];
        }
        label
    });
    parents[a.max(b) as usize] = a.min(b);
    a.min(b)
}

/// The textbook union-find, with a set for each cell.
pub(crate) fn unite_cells(map: &Map, parents: &mut Vec<u32>) -> Vec<u64> {
    let stride = map.side + 2;
    parents.clear();
    parents.extend(0..stride * stride);
    let land = (stride..stride * stride).filter(|&cell| map.cost(cell) != 0);
    for cell in land.clone() {
        for earlier in [cell - 1, cell - stride, cell - stride + 1] {
            if map.cost(earlier) != 0 {
                unite(parents, cell, earlier);
            }
        }
    }
    // A parent comes before its cell, so by then it has been replaced by the number of its area.
    let mut sizes = Vec::new();
    for cell in land {
        let parent = parents[cell as usize];
        let area = if parent == cell { sizes.len() as u32 } else { parents[parent as usize] };
        sizes.extend((parent == cell).then_some(0));
        parents[cell as usize] = area;
        sizes[area as usize] += 1;
    }
    sizes
}
