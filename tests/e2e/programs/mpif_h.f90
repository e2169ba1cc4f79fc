! Two ranks swap a value and reduce it, through mpif.h.
program swap_and_reduce
  implicit none
  include 'mpif.h'
  character(len=16) :: fault
  integer :: rank, total, ierror
  integer :: operation

  call get_command_argument(1, fault)
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call swap(merge(600, 500, rank == 1 .and. fault == 'tag'), total) ! CALLER: tag
  operation = MPI_SUM
  if (rank == 1 .and. fault == 'operation') operation = MPI_MAX
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, operation, MPI_COMM_WORLD, ierror) ! HERE: operation
  if (fault == '' .and. total /= 1) error stop 'wrong sum'
  call MPI_Barrier(MPI_COMM_WORLD, ierror)
  if (rank == 0 .or. fault /= 'no-finalize') call MPI_Finalize(ierror)

contains

  subroutine swap(tag, received)
    integer, intent(in) :: tag
    integer, intent(out) :: received
    integer :: requests(1)

    call MPI_Isend(rank, 1, MPI_INTEGER, 1 - rank, 500, MPI_COMM_WORLD, requests(1), ierror) ! NEAR: tag
    call MPI_Recv(received, 1, MPI_INTEGER, 1 - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror) ! HERE: tag
    call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, ierror)
  end subroutine swap

end program swap_and_reduce
