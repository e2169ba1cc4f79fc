/* The checks that arguments.c chooses from, by the file that holds them. */
#pragma once

#include "probe/mpi/checks/arguments/rejection.h"

typedef bool argument_rule(struct call *call, const struct sides *sides);

/* handle_rules.c: none of these finds fault with a handle that is unknown. */
bool check_handle(struct call *call, enum handle_kind kind, unsigned role);
bool check_datatype(struct call *call, unsigned role, size_t index, bool must_be_committed);
bool check_release(struct call *call, enum handle_kind kind, unsigned role);

/* peer_rules.c */
bool check_peer(struct call *call, const struct comm_facts *comm, enum mpi_field field);
bool check_root(struct call *call, const struct comm_facts *comm);
bool check_tag(struct call *call, enum mpi_field field);
argument_rule check_intracomm, check_intercomm, check_intercomm_create, check_colour;

/* data_rules.c */
argument_rule check_data, check_packing;

/* operation_rules.c: for a call whose datatype in `role` has data */
bool check_operation(struct call *call, unsigned role);
bool check_swapped_datatype(struct call *call);

/* constructor_rules.c */
argument_rule check_blocks, check_subarray, check_distributed_array;

/* group_rules.c */
argument_rule check_members, check_member_ranges;

/* topology_rules.c */
argument_rule check_has_topology, check_grid_query, check_graph_query, check_distributed_graph_query;
argument_rule check_grid, check_dims_create, check_graph, check_adjacent_graph, check_distributed_graph;

/* file_rules.c */
argument_rule check_file_open, check_file_use, check_view, check_seek;
