// Sequence learning: a gated recurrent cell of four units over 32 time steps, its gradients summed over all sequences.
//! groups 128
//! buffer weights uniform 76 -0.8 0.8
//! buffer signal uniform 270336 -1 1
//! buffer grads zeros 76
//! buffer losses zeros 8192
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float4> weights;
[[vk::binding(1)]] StructuredBuffer<float> signal;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

static const int kSteps = 32;

struct Gate : IDifferentiable
{
    float4x4 recurrent;
    float4 input;
    float4 bias;

    [Differentiable]
    float4 apply(float4 hidden, no_diff float x) { return mul(recurrent, hidden) + input * x + bias; }
}

struct Cell : IDifferentiable
{
    Gate reset;
    Gate update;
    Gate candidate;
    float4 readout;
}

[Differentiable]
float4 sigmoid(float4 x) { return 1 / (1 + exp(-x)); }

[Differentiable] [PreferRecompute]
float4 advance(Cell cell, float4 hidden, no_diff float x)
{
    float4 proposal = tanh(cell.candidate.apply(sigmoid(cell.reset.apply(hidden, x)) * hidden, x));
    return lerp(proposal, hidden, sigmoid(cell.update.apply(hidden, x)));
}

[Differentiable]
float loss(Cell cell, uint sequence)
{
    uint first = sequence * (kSteps + 1);
    float4 hidden = 0;
    float total = 0;
    [MaxIters(kSteps)]
    for (int t = 0; t < kSteps; t++)
    {
        hidden = advance(cell, hidden, signal[first + t]);
        float error = dot(cell.readout, hidden) - signal[first + t + 1];
        total += error * error;
    }
    return total / kSteps;
}

Gate gateAt(int at)
{
    return { float4x4(weights[at], weights[at + 1], weights[at + 2], weights[at + 3]), weights[at + 4], weights[at + 5] };
}

Cell loadCell() { return { gateAt(0), gateAt(6), gateAt(12), weights[18] }; }

void accumulate(int at, float4 d)
{
    for (int c = 0; c < 4; c++)
        grads[4 * at + c].add(d[c]);
}

void accumulate(int at, Gate.Differential d)
{
    for (int row = 0; row < 4; row++)
        accumulate(at + row, d.recurrent[row]);
    accumulate(at + 4, d.input);
    accumulate(at + 5, d.bias);
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = loss(loadCell(), id.x); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var cell = diffPair(loadCell());
    bwd_diff(loss)(cell, id.x, 1.0);
    accumulate(0, cell.d.reset);
    accumulate(6, cell.d.update);
    accumulate(12, cell.d.candidate);
    accumulate(18, cell.d.readout);
}
