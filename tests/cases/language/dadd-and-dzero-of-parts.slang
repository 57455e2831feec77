//! buffer result zeros 4
//! expect result = 4 3 -9 0
RWStructuredBuffer<float> result;

struct Peak : IDifferentiable
{
    typealias Differential = Peak;
    float value;
    [Differentiable] static Peak dzero() { return { -9 }; }
    [Differentiable] static Peak dadd(Peak a, Peak b) { return { max(a.value, b.value) }; }
}

struct Whole : IDifferentiable
{
    no_diff int tag;
    Peak peaks[2];
    float plain;
}

[numthreads(1, 1, 1)] void computeMain()
{
    var a = Whole.dzero();
    var b = a;
    a.peaks[1].value = 3;
    b.peaks[1].value = 4;
    a.plain = 1;
    b.plain = 2;
    let sum = Whole.dadd(a, b);
    result[0] = sum.peaks[1].value;
    result[1] = sum.plain;
    result[2] = sum.peaks[0].value;
    result[3] = Whole.dzero().plain;
}
