extern static const int rank;
struct Shape<let N : int> { int sizes[N]; }
RWStructuredBuffer<int> result;
[numthreads(1, 1, 1)] void computeMain()
{
    Shape<rank> shape; //! error `rank` has no value
    result[0] = shape.sizes[0];
}
