from spack_repo.builtin.build_systems.generic import Package

from spack.package import *


class Stb(Package):
    """Single-file libraries for C. Parlens uses stb_ds.h, which Spack's own repository lacks."""

    homepage = "https://github.com/nothings/stb"
    git = "https://github.com/nothings/stb.git"

    license("MIT OR Unlicense")

    version("2026-04-15", commit="31c1ad37456438565541f4919958214b6e762fb4")

    def install(self, spec, prefix):
        mkdirp(prefix.include.stb)
        install("stb_*.h", prefix.include.stb)
