// The signals that ask a job to write a checkpoint and stop.
#pragma once

#include <signal.h>

// Schedulers send the last three as a warning that the job's time is nearly over.
static const int STOP_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};
