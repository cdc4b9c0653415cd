/* The processes of a control group, and the control group of a systemd unit. */
#ifndef RECORD_CGROUP_H
#define RECORD_CGROUP_H

#include "base/diag.h"
#include "record/procfs.h"

/* Adds the processes of the cgroup and of those beneath it. */
void cgroup_add_processes(struct pid_list *list, const char *directory);
/* The directory of a running unit's cgroup, for the caller to free. */
char *cgroup_of_unit(const char *unit, bool user, struct error *error);

#endif
