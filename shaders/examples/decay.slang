// A recurrence with a rate for each step, whose pullback needs a tape.
import ombre;

DiffBuffer<float> rates;

[Differentiable]
float decay(no_diff float level)
{
    float left = level;
    for (int step = 0; step < 128; step++)
        left -= rates[step] * left * left;
    return left;
}

[shader("compute")] [numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    bwd_diff(decay)(id / 64.0, 1);
}
