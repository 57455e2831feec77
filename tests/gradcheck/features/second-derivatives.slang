// Functions that themselves take derivatives, through a loop and with inout and out parameters.
//! check --samples 6
[Differentiable] float field(float2 w, inout float2 p, out float norm)
{
    for (int i = 0; i < 3; i++)
        p = sin(p.yx * w + 0.5);
    norm = dot(p, p);
    return p.x * w.y;
}

[Differentiable] float2 gradient(float2 w, float2 at, float seed)
{
    var weights = diffPair(w);
    var p = diffPair(at, w);
    bwd_diff(field)(weights, p, at.x, seed);
    return p.d * weights.d;
}

[Differentiable] float slope(float2 w, float2 at)
{
    var p = diffPair(at, at * w);
    DifferentialPair<float> norm;
    let result = fwd_diff(field)(diffPair(w, float2(1, 0)), p, norm);
    return result.p * result.d + norm.d * p.d.y;
}

[Differentiable] float thirdOrder(float2 w) { return fwd_diff(gradient)(diffPair(w, w), diffPair(w.yx), diffPair(1.0)).d.x; }
