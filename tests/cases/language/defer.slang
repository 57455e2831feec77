// Deferred statements run in reverse, however their block is left.
//! buffer result zeros 6
import imports.output;

static int trace = 0;
void note(int digit) { trace = trace * 10 + digit; }
int leave(bool early)
{
    defer note(1);
    if (early) return trace;
    defer { note(2); }
    note(3);
    return trace;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(leave(late(1) > 0)); put(trace);
    //! expect result = 0 1
    trace = 0;
    put(leave(late(0) > 0)); put(trace);
    //! expect result = 3 321
    trace = 0;
    for (int i = 1; i < 9; i++)
    {
        defer note(i);
        if (i == 1) continue;
        if (i == late(3)) break;
        note(0);
    }
    put(trace);
    //! expect result = 1023
}
