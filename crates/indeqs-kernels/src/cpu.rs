//! The choice of instruction set.

use std::sync::LazyLock;

use pulp::Arch;

/// An instruction set that this processor has. The routines are its methods.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    pub(crate) arch: Arch,
    name: &'static str,
}

impl Cpu {
    /// Every instruction set that this processor has, the fastest first.
    pub fn all() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let found = [
            (pulp::x86::V4::try_new().map(Arch::V4), "avx512"),
            (pulp::x86::V3::try_new().map(Arch::V3), "avx2"),
        ];
        #[cfg(target_arch = "aarch64")]
        let found = [(pulp::aarch64::Neon::try_new().map(Arch::Neon), "neon")];
        let levels = found.into_iter().chain([(Some(Arch::Scalar), "scalar")]);
        levels.filter_map(|(arch, name)| Some(Self { arch: arch?, name })).collect()
    }

    /// The instruction set that `INDEQS_SIMD` names, if the processor has it, or else the fastest.
    pub fn current() -> Self {
        static CURRENT: LazyLock<Cpu> = LazyLock::new(|| {
            let (all, wanted) = (Cpu::all(), std::env::var("INDEQS_SIMD").unwrap_or_default());
            *all.iter().find(|cpu| cpu.name == wanted).unwrap_or(&all[0])
        });
        *CURRENT
    }

    /// Runs `work`, compiled for this instruction set as far as it is inlined.
    #[inline(always)]
    pub fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        self.arch.dispatch(work)
    }

    /// `avx512`, `avx2`, `neon` or `scalar`.
    pub fn name(self) -> &'static str {
        self.name
    }
}

/// Makes this thread treat denormal numbers as zero. Many x86 processors are a hundred times slower
/// on them, and the gradients of idle units decay into that range. Call it only on threads of our own.
pub fn flush_denormals() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: only the flush-to-zero and denormals-are-zero bits of MXCSR change.
    unsafe {
        let mut control = 0u32;
        std::arch::asm!("stmxcsr [{}]", in(reg) &mut control, options(nostack));
        control |= 0x8040;
        std::arch::asm!("ldmxcsr [{}]", in(reg) &control, options(nostack));
    }
}
