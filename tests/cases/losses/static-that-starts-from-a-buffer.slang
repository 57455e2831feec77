// A static gets its first value before any derivative begins.
import ombre;
DiffBuffer<float> weights;
RWStructuredBuffer<float> result;
[BackwardDerivative(collectedBackward)] float collected() { return result[1]; }
void collectedBackward(float d) { result[2] += d; }

static float stiffness = exp(weights[0]), doubled = 2 * stiffness, gain = collected();
static float detached = detach(weights[1]), frozen = no_diff weights[2], limit = weights[3];
float tripled() { return 3 * stiffness; }
static float called = tripled(), mixed = weights[0] / detach(weights[1]), raw = weights.values[0];
static float rounded = int(weights[0]), direct = weights[1];

[BackwardDerivative(scaledBackward)] float scaled(float x) { return direct * x; } //! error before the derivative began
void scaledBackward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, direct * d); }

interface IShape : IDifferentiable { [Differentiable] float area(); }
export struct Square : IShape
{
    float side;
    [Differentiable] float area() { return side * side; }
}

[Differentiable] float energy(float x)
{
    float sum = x < limit ? detached + frozen : 0;
    sum += stiffness; //! error before the derivative began
    sum += doubled; //! error before the derivative began
    sum += gain; //! warning before the derivative began
    sum += called; //! error before the derivative began
    sum += mixed; //! error before the derivative began
    sum += raw; //! error before the derivative began
    sum += createDynamicObject<IShape, float>(0, weights[2]).area(); //! error bytes hold none
    return sum * scaled(x) + rounded;
}

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(energy)(x, 1);
    result[0] = x.d;
}
