// Two selects cost less than an array in memory.
RWStructuredBuffer<float> data;

[numthreads(1, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    float three[3];
    three[t] = data[0];
    data[1] = three[2];
}

/* Pass: scalar replacement by selects
Before {
  %0: &local [f32; 3] = var
  %1: structured_buffer<f32, rw, dim1> = load @data
  %2: &storage [f32; 0] = contents %1
  %3: &storage f32 = access %2, 0u
  %4: f32 = load %3
  %5: u32 = dispatch_thread_id 0u
  %6: &local f32 = access %0, %5
  store %6, %4
  %7: &local f32 = access %0, 2u
  %8: f32 = load %7
  %9: &storage f32 = access %2, 1u
  store %9, %8
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: &storage f32 = access %1, 0u
  %3: f32 = load %2
  %4: &storage f32 = access %1, 1u
  %5: u32 = dispatch_thread_id 0u
  %6: bool = eq %5, 2u
  %7: f32 = select %6, %3, 0.0
  store %4, %7
}
*/
