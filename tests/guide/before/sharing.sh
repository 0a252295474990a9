# A repository of shared workflows on this disk, which git takes for the address on the page.
git init -q "$OUTSIDE/flows.git"
(
    cd "$OUTSIDE/flows.git" || exit
    printf '%s\n' 'workflow ship format=1 start=shipped' 'state shipped { end success }' >ship.kdl
    git add .
    git commit -qm "Add ship"
    git tag v1
)
git config --global "url.file://$OUTSIDE/.insteadOf" https://example.com/team/

# As if each commit were pushed at once.
git symbolic-ref refs/remotes/origin/main refs/heads/main
