//! buffer result = 3 0
//! expect result = 3 6
struct Length { float metres; };
extension Length : IDifferentiable {}
[Differentiable] float area(Length side) { return side.metres * side.metres; }

RWStructuredBuffer<float> result;
[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    Length side = { result[0] };
    var pair = diffPair(side);
    bwd_diff(area)(pair, 1);
    result[1] = pair.d.metres;
}
