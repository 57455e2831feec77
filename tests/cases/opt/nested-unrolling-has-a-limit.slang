// Loops that unroll to nothing still count.
[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    [ForceUnroll] for (int i = 0; i < 4000; i++)
        [ForceUnroll] for (int j = 0; j < 4000; j++) {} //! error together pass the limit
}
