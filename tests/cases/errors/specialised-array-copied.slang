[SpecializationConstant] const int width = 2;
groupshared int left[width];
groupshared int right[width];
[numthreads(1, 1, 1)] void computeMain()
{
    left = right; //! error a specialisation constant decides the length
}
