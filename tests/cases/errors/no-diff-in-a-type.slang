typealias Constant = no_diff float; //! error an alias cannot hold
RWStructuredBuffer<float> result;

[numthreads(1, 1, 1)] void computeMain()
{
    typealias Local = no_diff float; //! error an alias cannot hold
    vector<no_diff float, 2> pair = 1; //! error a generic argument cannot hold
    result[0] = 1;
}
