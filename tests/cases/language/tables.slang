// Large constant arrays.
//! buffer result zeros 7
import imports.output;

#define EIGHT(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
#define MANY(n) EIGHT(n), EIGHT(n + 8), EIGHT(n + 16), EIGHT(n + 24), EIGHT(n + 32), EIGHT(n + 40), EIGHT(n + 48), EIGHT(n + 56)

static float early = kGrid[7][7];
static const float kGrid[8][8] = { MANY(kRamp[10]) };
static const float kRamp[] = { MANY(0) };
struct Offset<let N : int> { static const int kTable[64] = { MANY(N) }; }

float changed(float values[64]) { values[3] += 1; return values[3]; }
float local<let N : int>(int i) { static const float kOwn[] = { MANY(N) }; return kOwn[i]; }
[Differentiable] float scaled(float x, int i) { return x * x * kRamp[i]; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(early); put(changed(kRamp)); put(kRamp[late(3)]);
    //! expect result = 73 4 3
    put(Offset<1>.kTable[late(2)] * Offset<5>.kTable[2]); put(local<100>(late(1)) + local<200>(2));
    //! expect result = 21 303
    var x = diffPair(late(3.0));
    bwd_diff(scaled)(x, late(5), 1);
    put(x.d);
    //! expect result = 30
}
