// An error leaves through its callers to the `catch` of its type.
//! buffer result zeros 3
import imports.output;

enum Fault { TooSmall = 1, TooLarge }
float root(float x) throws Fault
{
    if (x < 0) throw Fault.TooSmall;
    return sqrt(x);
}
float sumOfRoots(float a, float b) throws Fault { return try root(a) + try root(b); }
float attempt(float a, float b)
{
    do { return try sumOfRoots(a, b); }
    catch (fault: Fault) { return -float(fault); }
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(attempt(late(4.0), 9)); put(attempt(4, late(-9.0)));
    //! expect result = 5 -1
}
