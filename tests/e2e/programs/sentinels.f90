! Fortran's special arguments, through whichever binding the preprocessor chooses.
#ifdef F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif
program sentinels
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if !defined(F08) && !defined(MODULE)
  include 'mpif.h'
#endif
  character(len=16) :: fault
  integer :: rank, ierror
  integer :: cells(4), got(4), grid(4, 4)
  integer(MPI_ADDRESS_KIND) :: address(1)
  logical :: flags(1)
  HANDLE(MPI_Datatype) :: absolute, precise
  HANDLE(MPI_Comm) :: graph
  real(selected_real_kind(12)) :: precise_values(1)

  call get_command_argument(1, fault)
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  cells = 1
  grid = 1
  flags = .true.
  precise_values = 1
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, cells, 2, MPI_INTEGER, MPI_COMM_WORLD, ierror)
  call MPI_Allreduce(MPI_IN_PLACE, flags, 1, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD, ierror)
  if (rank == 0) call MPI_Scatter(cells, 2, MPI_INTEGER, MPI_IN_PLACE, 0, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror)
  if (rank == 1) call MPI_Scatter(cells, 2, MPI_INTEGER, cells, 2, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror)
  call MPI_Type_create_f90_real(12, MPI_UNDEFINED, precise, ierror)
  call MPI_Allreduce(MPI_IN_PLACE, precise_values, 1, precise, MPI_SUM, MPI_COMM_WORLD, ierror)

  call MPI_Get_address(cells, address(1), ierror)
  call MPI_Type_create_hindexed(1, [4], address, MPI_INTEGER, absolute, ierror)
  call MPI_Type_commit(absolute, ierror)
  call MPI_Sendrecv(MPI_BOTTOM, 1, absolute, 1 - rank, 0, got, 4, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, &
                    MPI_STATUS_IGNORE, ierror)
  call MPI_Type_free(absolute, ierror)
  call MPI_Sendrecv(grid(1, :), 4, MPI_INTEGER, 1 - rank, 0, grid(2, :), 4, MPI_INTEGER, 1 - rank, 0, &
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
  call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [1 - rank], MPI_UNWEIGHTED, 1, [1 - rank], &
                                      MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, ierror)
  call MPI_Neighbor_allgather(cells, 4, MPI_INTEGER, got, 4, MPI_INTEGER, graph, ierror)
  call MPI_Comm_free(graph, ierror)
  if (fault == 'alias') call MPI_Allreduce(got, got, 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror) ! HERE: alias
  call MPI_Finalize(ierror)
end program sentinels
