module halo
  implicit none
  integer, volatile :: work = 0
contains
  subroutine exchange()
    call mark('module') ! @module
    work = work + 1
  end subroutine

  subroutine synchronise()
    call mpi_barrier('tail') ! @synchronise
  end subroutine

  subroutine synchronise_f08()
    call mpi_barrier_f08('tail_f08') ! @synchronise_f08
  end subroutine
end module

subroutine relax()
  use halo
  call mark('external') ! @external
  work = work + 2
end subroutine

program heat
  use halo
  implicit none
  call mark('program') ! @program
  call exchange()
  call relax()
  call report()
  call synchronise() ! @tail
  call synchronise_f08() ! @tail_f08
  !$omp parallel num_threads(1)
  call mark('openmp') ! @openmp
  work = work + 3
  !$omp end parallel
  work = 0
contains
  subroutine report()
    call mark('contained') ! @contained
    work = work + 4
  end subroutine
end program
