//! compiles
globallycoherent RWTexture2D<float> image;

[shader("fragment")]
void computeMain(float4 at : SV_Position)
{
    beginInvocationInterlock();
    image[uint2(at.xy)] *= 0.5;
    endInvocationInterlock();
}
