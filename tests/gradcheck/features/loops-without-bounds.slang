// Loops that a reverse sweep can replay only with care, at counts on both sides of their hints and checkpoints.
//! check curvature --range x=0.99:1.01 --range floors=0:6 --samples 6
//! check damp --threads 4 --at thread=thread --range steps=0:90
//! check ring --range steps=0:400
//! check ring --range steps=0:900 --local-bytes 8000 --samples 3
//! check swing --range steps=1000:3000 --local-bytes 256 --samples 2
//! check longRing --local-bytes 4000 --samples 2
groupshared float tile[4];

[Differentiable] [BackwardDerivative(squareBack)]
float square(float x) { return x * x; }
[Differentiable]
void squareBack(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, 2 * x.p * d); }

[Differentiable]
float tower(float x, int floors)
{
    for (int i = 0; i < floors; i++)
        x = square(x);
    return x;
}

// Its own derivative runs the rule for each recomputed call too.
[Differentiable]
float curvature(float x, int floors)
{
    var pair = diffPair(x);
    bwd_diff(tower)(pair, floors, 1.0);
    return pair.d;
}

// The tile is overwritten after a ragged loop has read it.
[Differentiable]
float damp(float x, uint thread, int steps)
{
    tile[thread] = 1 + 0.1 * x;
    GroupMemoryBarrierWithGroupSync();
    if (thread != 2)
        for (int i = 0; i < steps + thread; i++)
            x = 0.9 * x + 0.1 * sin(x * tile[i % 4]);
    GroupMemoryBarrierWithGroupSync();
    tile[thread] = x;
    GroupMemoryBarrierWithGroupSync();
    return x * tile[3 - thread];
}

struct Ring : IDifferentiable
{
    float cells[100];

    [mutating] [Differentiable]
    void fill(float x)
    {
        for (int i = 0; i < 100; i++)
            cells[i] = x * (i + 1) / 100;
    }

    [mutating] [Differentiable]
    void stir(int t, float by) { cells[7 * t % 100] = sin(cells[7 * t % 100] + by * cells[(7 * t + 1) % 100]); }
}

[Differentiable]
float ring(float x, float by, int steps)
{
    Ring r;
    r.fill(x);
    [MaxIters(20)]
    for (int t = 0; t < steps; t++)
        r.stir(t, 0.3 * by);
    return r.cells[steps % 100] + r.cells[3];
}

[Differentiable]
float longRing(float x, float by)
{
    Ring r;
    r.fill(x);
    for (int t = 0; t < 1500; t++)
        r.stir(t, 0.1 * by);
    return r.cells[99] + r.cells[3];
}

// With so little memory, the loop is replayed from its beginning.
[Differentiable]
float swing(float4 start, float4 pulls[9], int steps)
{
    float4 at = start;
    for (int t = 0; t < steps; t++)
        at += 0.001 * (sin(at.yzwx) + pulls[t % 9]);
    return dot(at, at);
}
