//! The choice of vector instructions.

use fearless_simd::Level;

/// A set of vector instructions that this processor has.
///
/// Worlds pick the best one by themselves, and every one gives the same results. Choosing another
/// with [`set_vector_level`](crate::HexWorld::set_vector_level) is for tests and benchmarks.
///
/// # Examples
///
/// ```
/// use hex_store::VectorLevel;
///
/// let names: Vec<_> = VectorLevel::all().map(VectorLevel::name).collect();
/// assert_eq!(names[0], VectorLevel::best().name());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct VectorLevel {
    pub(crate) level: Level,
    name: &'static str,
}

impl VectorLevel {
    /// The widest set.
    pub fn best() -> Self {
        Self::all().next().unwrap_or(Self { level: Level::baseline(), name: "portable" })
    }

    /// Every set, widest first. The last is the one that all processors of this family have.
    pub fn all() -> impl Iterator<Item = Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let sets = [
            (best.as_avx512().map(Level::Avx512), "AVX-512"),
            (best.as_avx2().map(Level::Avx2), "AVX2"),
            (best.as_sse4_2().map(Level::Sse4_2), "SSE4.2"),
            (Some(Level::baseline()), "portable"),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let sets = [(
            Some(best),
            cfg_select! {
                target_arch = "aarch64" => "NEON",
                target_feature = "simd128" => "SIMD128",
                _ => "portable",
            },
        )];
        sets.into_iter().filter_map(|(level, name)| Some(Self { level: level?, name }))
    }

    /// A name such as `AVX2`.
    pub fn name(self) -> &'static str {
        self.name
    }
}

/// Whether work on this many bytes is worth prefetching for. Fewer stay in a core's own cache, where
/// prefetching costs more than it saves.
#[inline(always)]
pub fn outgrows_cache(bytes: usize) -> bool {
    bytes > 1 << 20
}

/// Starts to fetch a value into the cache.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of::<T>());
}

/// Starts to fetch bytes into the cache, on processors that safe Rust can ask to. They go to the
/// second level, which can wait for more lines at once than the first.
#[inline(always)]
pub(crate) fn prefetch_bytes(start: *const i8, len: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T1>(address);
            }
        );
        if let Some(sse2) = Level::baseline().as_sse2() {
            // Hiding the step keeps this a loop, whose stride the processor then follows by itself.
            let line = if len > 256 { std::hint::black_box(64) } else { 64 };
            for offset in (0..len).step_by(line) {
                fetch(sse2, start.wrapping_add(offset));
            }
        }
    }
    let _ = (start, len);
}
