//! The one place that knows whether there is a thread pool.

/// Calls `work` on runs of `items` that together cover it once, on several threads if there are at
/// least two runs of `min_batch` to share. The caller's result must not depend on where the cuts
/// fall.
#[inline]
pub fn for_each_batch<T: Send>(items: &mut [T], min_batch: usize, work: impl Fn(&mut [T]) + Sync) {
    #[cfg(feature = "parallel")]
    if items.len() / 2 >= min_batch.max(1) && thread_count() > 1 {
        use rayon::prelude::*;
        // A few runs for each thread let an idle one take over from a slow one.
        let batch = items.len().div_ceil(4 * thread_count()).max(min_batch);
        return items.par_chunks_mut(batch).for_each(&work);
    }
    let _ = min_batch;
    work(items);
}

/// The threads that [`for_each_batch`] can use.
pub fn thread_count() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}
