/* A program that never uses MPI. */
int main(void)
{
    return 0;
}
