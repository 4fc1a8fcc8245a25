package dev.penstock.loadtest;

/** One request, or one transaction of several. Times are nanoseconds since its run began. */
record Sample(
    long start, long end, String label, String code, boolean isSuccess, boolean isTransaction) {}
