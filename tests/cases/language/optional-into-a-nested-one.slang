// As in slangc, what an Optional holds is converted, so an empty one stays empty.
//! buffer o = 5 5 5
//! expect o = 0 1 7
RWStructuredBuffer<float> o;
[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    Optional<int> empty = none, full = 7;
    Optional<Optional<int>> first = empty, second = full;
    o[0] = first.hasValue ? 1 : 0;
    o[1] = second.hasValue ? 1 : 0;
    o[2] = second.value.value;
}
