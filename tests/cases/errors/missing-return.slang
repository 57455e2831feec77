// A function that may end without its value is accepted, with a warning.
//! compiles
float f(float x)
{
    if (x > 0) return 1;
} //! warning without returning
float g(int n)
{
    switch (n) { case 0: return 1; default: return 2; }
}
float h() { while (true) return 1; }
float k() { while (1) return 1; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
