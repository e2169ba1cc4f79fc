! Fortran's variables as buffers. It is correct until its first argument chooses a fault.
module exchange
  use mpi
  implicit none
  character(len=16) :: choice
  real(8), allocatable :: field(:, :)
contains
  integer function type_unless(fault, right, wrong)
    character(len=*), intent(in) :: fault
    integer, intent(in) :: right, wrong
    type_unless = merge(wrong, right, choice == fault)
  end function

  subroutine share(values, count)
    integer, intent(in) :: count
    real :: values(count)
    integer :: error
    if (choice == 'dummy') then
      call MPI_Bcast(values, count, MPI_INTEGER, 0, MPI_COMM_WORLD, error) ! HERE: dummy
      print *, values(1)
    end if
    call MPI_Bcast(values, count, MPI_REAL, 0, MPI_COMM_WORLD, error)
  end subroutine

  ! Under a stack protector, the sum has the slot of the loop's variable.
  subroutine add_temporary(rank)
    integer, intent(in) :: rank
    integer :: error, i
    real(8) :: total
    call MPI_Allreduce(real(rank, 8) + 1, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    do i = 1, 2
      call MPI_Bcast(total, 1, MPI_DOUBLE_PRECISION, i - 1, MPI_COMM_WORLD, error)
      if (total < 0) print *, i
    end do
  end subroutine
end module

program kinds
  use exchange
  implicit none
  integer :: error, datatype, total, first, second, few(2)
  integer(8) :: cells
  real, allocatable :: weights(:)
  integer, allocatable :: all(:)
  complex(8) :: waves(4)
  logical :: done
  class(*), allocatable :: anything(:)
  real :: work(8)
  integer :: indexes(16)
  common /settings/ first, second
  equivalence (work, indexes)

  call get_command_argument(1, choice)
  call MPI_Init(error)
  allocate(field(4, 4), weights(8), all(merge(1, 2, choice == 'short')))
  field = 0; weights = 0; cells = 0; waves = 0; done = .false.; few = 0

  datatype = type_unless('kind', MPI_INTEGER8, MPI_INTEGER)
  call MPI_Bcast(cells, 1, datatype, 0, &
                 MPI_COMM_WORLD, error)
  datatype = type_unless('allocatable', MPI_DOUBLE_PRECISION, MPI_REAL)
  call MPI_Bcast(field, 16, datatype, 0, MPI_COMM_WORLD, error) ! HERE: allocatable
  call share(weights, 8)
  call add_temporary(few(1))
  call MPI_Allgather(few, 1, MPI_INTEGER, all, 1, MPI_INTEGER, MPI_COMM_WORLD, error) ! HERE: short

  call MPI_Allreduce(size(weights) + 1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Bcast(field(1, :), 4, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, error)
  call MPI_Bcast(waves, 8, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, error)
  call MPI_Bcast(done, 1, MPI_LOGICAL, 0, MPI_COMM_WORLD, error)
  call MPI_Bcast(choice, len(choice), MPI_CHARACTER, 0, MPI_COMM_WORLD, error)
  call MPI_Bcast(first, 2, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
  call MPI_Bcast(work, 16, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
  allocate(anything(4), source=1.0)
  select type (anything)
  type is (real)
    call MPI_Bcast(anything, 4, MPI_REAL, 0, MPI_COMM_WORLD, error)
  end select
  call MPI_Finalize(error)
end program
