// What follows each return is nested in its test, and SPIR-V limits how deep that may go.
//! error nests past the limit
RWStructuredBuffer<float> result;

#define ONCE if (result[0] > 0) return;
#define FOUR(x) x x x x

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    FOUR(FOUR(FOUR(FOUR(FOUR(ONCE)))))
    result[1] = 1;
}
