// A static gets its first value before any derivative begins.
import ombre;
DiffBuffer<float> weights;
RWStructuredBuffer<float> result;
[BackwardDerivative(collectedBackward)] float collected() { return result[1]; }
void collectedBackward(float d) { result[2] += d; }

static float stiffness = exp(weights[0]), doubled = 2 * stiffness, gain = collected();
static float detached = detach(weights[1]), frozen = no_diff weights[2], limit = weights[3];

[Differentiable] float energy(float x)
{
    float sum = x < limit ? detached + frozen : 0;
    sum += stiffness; //! error before the derivative began
    sum += doubled; //! error before the derivative began
    sum += gain; //! warning before the derivative began
    return sum * x;
}

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(energy)(x, 1);
    result[0] = x.d;
}
