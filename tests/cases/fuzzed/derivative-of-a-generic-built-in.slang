// The `max` that takes any IComparable fits here, and its declaration has no pairs.
RWStructuredBuffer<float3> result;
void computeMain()
{
    result[0] = fwd_diff(max)(result[1], 0); //! error `max` has no derivative for these arguments
}
