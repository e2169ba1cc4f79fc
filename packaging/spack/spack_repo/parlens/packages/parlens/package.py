from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import *


class Parlens(CMakePackage):
    """Parlens tells you why an MPI program hangs or is wrong, at the rank and the source line.

    This recipe downloads no source. Run `spack dev-build parlens@0.1.0` in a checkout.
    """

    license("Apache-2.0")

    version("0.1.0")

    variant("mpi", default=True, description="Install a probe for the spec's MPI")

    requires("platform=linux", msg="Parlens needs Linux")
    requires("target=x86_64:", msg="Parlens needs x86-64")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.19:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("stb", type="build")

    depends_on("elfutils")
    depends_on("jansson")
    depends_on("libedit")
    depends_on("libunwind libs=shared")
    depends_on("libxml2")
    depends_on("libzmq+libsodium")
    depends_on("xxhash@0.8:")
    depends_on("zstd")

    # A probe is compiled against MPI's headers, but links none: it uses the program's own.
    depends_on("mpi@3:", type="build", when="+mpi")

    @run_after("install", when="+mpi")
    def install_probe(self):
        parlens = Executable(self.prefix.bin.parlens)
        parlens.add_default_env("PARLENS_PROBE_DIR", self.prefix.lib.parlens)
        parlens("probe", "build", "--mpicc", self.spec["mpi"].mpicc)
