// A type's Differential need not mirror its fields, and its own dzero and dadd sum it.
//! buffer result = 0.5 3 0 0 0 0 0 0
//! expect result = 0.5 3 -5.229149 -5.229149 0.877583 6 -1000 0.25
RWStructuredBuffer<float> result;

struct Turn : IDifferentiable { float angle; }
struct Rotation : IDifferentiable
{
    typealias Differential = Turn;
    no_diff float2 unit;
}
[ForwardDerivative(rotationForward)] [BackwardDerivative(rotationBackward)]
Rotation rotation(float a) { return { float2(cos(a), sin(a)) }; }
DifferentialPair<Rotation> rotationForward(DifferentialPair<float> a) { return diffPair(rotation(a.p), Turn(a.d)); }
void rotationBackward(inout DifferentialPair<float> a, Turn d) { a = diffPair(a.p, d.angle); }

[ForwardDerivative(composeForward)]
Rotation compose(Rotation a, Rotation b) { return { a.unit.x * b.unit + a.unit.y * float2(-b.unit.y, b.unit.x) }; }
DifferentialPair<Rotation> composeForward(DifferentialPair<Rotation> a, DifferentialPair<Rotation> b)
{
    return diffPair(compose(a.p, b.p), Turn(a.d.angle + b.d.angle));
}

[ForwardDerivative(sineForward)] [BackwardDerivative(sineBackward)]
float sine(Rotation r) { return r.unit.y; }
DifferentialPair<float> sineForward(DifferentialPair<Rotation> r) { return diffPair(r.p.unit.y, r.d.angle * r.p.unit.x); }
void sineBackward(inout DifferentialPair<Rotation> r, float d) { r = diffPair(r.p, Turn(d * r.p.unit.x)); }

struct Arm : IDifferentiable { Rotation joints[2]; float reach; }

// sin(2^n a), whose slope for n = 3 is 8 cos(8a).
[Differentiable] float doubled(float a, int n)
{
    Arm arm = { { rotation(a), rotation(0) }, 1 };
    for (int i = 0; i < n; i++) arm.joints[(i + 1) % 2] = compose(arm.joints[i % 2], arm.joints[i % 2]);
    return arm.reach * sine(arm.joints[n % 2]);
}
[Differentiable] float height(Arm arm) { return sine(arm.joints[1]); }

// Its adjoint is the largest of its uses', in quarters, and is -1000 if it has none.
struct Peak : IDifferentiable
{
    typealias Differential = Peak;
    int quarters;
    [TreatAsDifferentiable] static Peak dzero() { return { -4000 }; }
    [TreatAsDifferentiable] static Peak dadd(Peak a, Peak b) { return { max(a.quarters, b.quarters) }; }
}
[BackwardDerivative(peakBackward)] Peak peak(float x) { return { int(4 * x) }; }
void peakBackward(inout DifferentialPair<float> x, Peak d) { x = diffPair(x.p, d.quarters / 4.0); }
[BackwardDerivative(readBackward)] float read(Peak p) { return p.quarters / 4.0; }
void readBackward(inout DifferentialPair<Peak> p, float d) { p = diffPair(p.p, Peak(int(4 * d))); }

[Differentiable] float weighed(Peak p, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++) sum += (i == 1 ? 6 : -i) * read(p);
    return sum;
}
[Differentiable] float largest(float x, int n) { return weighed(peak(x), n); }
[Differentiable] float twice(Peak p) { return 0.25 * read(p) - read(p); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    let n = int(result[1]);
    var a = diffPair(result[0]);
    bwd_diff(doubled)(a, n, 1);
    result[2] = a.d;
    result[3] = fwd_diff(doubled)(diffPair(a.p, 1), n).d;

    var arm = diffPair(Arm({ rotation(0), rotation(a.p) }, 1));
    bwd_diff(height)(arm, 1);
    result[4] = arm.d.joints[1].angle;

    bwd_diff(largest)(a, n, 1);
    result[5] = a.d;
    bwd_diff(largest)(a, n - 3, 1);
    result[6] = a.d;
    var p = diffPair(peak(1));
    bwd_diff(twice)(p, 1);
    result[7] = p.d.quarters / 4.0;
}
